import io
import random
import subprocess
import sys
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microgpt.errors import InputError
from microgpt.lists import (
    AmbiguousColumnError,
    AmbiguousEncodingError,
    LeftOut,
    limits,
    read_file,
    read_names,
)
from microgpt_talk.cli import main

import talks

SAVED_BY_LIBREOFFICE = talks.DATA / "libreoffice"
NAMES = ("zoë", "mary ann", "o'neil", "jean-luc")
PLAIN = "Zoë\nMary Ann\nO'Neil\nJean-Luc\n"
COUNTED = "Zoë,4\nMary Ann,3\nO'Neil,2\nJean-Luc,1\n"


def read(text, **options):
    return read_names(text.encode(), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def archive(name, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, content)
    return saved.getvalue()


SAME_LIST = {
    "plain": PLAIN,
    "capitals": PLAIN.upper(),
    "windows lines": PLAIN.replace("\n", "\r\n"),
    "old mac lines": PLAIN.replace("\n", "\r"),
    "blank rows": PLAIN.replace("\n", "\n \n"),
    "blank second row": PLAIN.replace("\n", "\n\n", 1),
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "typography": "Zoë\u200b\n Mary\xa0 Ann \nO\u2019Neil\nJean\u2011Luc",
    "double quotes": '"Zoë" \n"Mary Ann"\n"O\'Neil"\n"Jean-Luc"',
    "single quotes": "'Zoë'\n'Mary Ann'\n'O'Neil'\n'Jean-Luc'",
    "trailing commas": "Zoë,\nMary Ann,\nO'Neil,\nJean-Luc",
    "numbered": "1. Zoë\n2. Mary Ann\n3. O'Neil\n4. Jean-Luc",
    "bullets": "- Zoë\n- Mary Ann\n- O'Neil\n- Jean-Luc",
    "one line": "Zoë, Mary Ann, O'Neil, Jean-Luc",
    "one line below a title": "Our class:\nZoë;Mary Ann;O'Neil;Jean-Luc",
    "one line below a header": "Names\nZoë,Mary Ann,O'Neil,Jean-Luc",
    "wrapped line": "Zoë, Mary Ann,\nO'Neil,\nJean-Luc",
    "wrapped line below a title": "Our class:\nZoë, Mary Ann, O'Neil,\nJean-Luc",
    "arabic commas": "Zoë، Mary Ann، O'Neil، Jean-Luc",
    "mail recipients": 'Zoë <z@x.test>; "Mary Ann" <m@x.test>; O\'Neil<o@x.test>; Jean-Luc',
    "students and addresses": "Student,Email\n" + PLAIN.replace("\n", ",someone@x.test\n"),
    "students and weeks": "Student,1\n" + COUNTED,
    "title about a class": "List of students in room B\n" + PLAIN + "4 students\nPage 1",
    "header": "First_Name\n" + PLAIN,
    "title and header": "Our class\nPrénom\n" + PLAIN,
    "title about names": "Baby names\n" + PLAIN,
    "title above a blank row": "Our class\n\n" + PLAIN,
    "byline and date": "by@someone\n2020-02-02\n" + PLAIN,
    "sections": "Girls:\nZoë\nMary Ann\n# and now\nBoys:\nO'Neil\nJean-Luc",
    "counts": COUNTED,
    "missing first count": COUNTED.replace("4", "n/a"),
    "title above counts": "Winners\n\n" + COUNTED,
    "unknown header": "kid,births\n" + COUNTED,
    "header in two rows": "name,births\nname,count\n" + COUNTED,
    "code fence": f"```csv\n{COUNTED}```",
    "error as first count": COUNTED.replace("4", "#DIV/0!"),
    "group headings": "Child,Figures\nname,count\n" + COUNTED,
    "colons": COUNTED.replace(",", ": "),
    "underlined title": "Winners\n=======\n\n" + PLAIN,
    "title with a year": "Our class, 2020\n" + PLAIN,
    "years as headings": "name,2020\n" + COUNTED,
    "title with a comma": "Baby names, 2020\nname,count\n" + COUNTED,
    "facts above the header": "Year,2020\nSource:,census\nname,count\n" + COUNTED,
    "footer": "name,count\n" + COUNTED + "Total,10\nSource: census, 2020, table 4\n",
    "separator hint": "sep=;\nname;count\n" + COUNTED.replace(",", ";"),
    "tabs": COUNTED.replace(",", "\t"),
    "decimal commas": COUNTED.replace(",", ";0,"),
    "sex and count": COUNTED.replace(",", ",female,"),
    "name last": "n;Ort;Vorname\n4;Ulm;Zoë\n3;Hof;Mary Ann\n2;Aue;O'Neil\n1;Ulm;Jean-Luc",
    "markdown": "|name|n|\n|--|--|\n|Zoë|4|\n|Mary Ann|3|\n|O'Neil|2|\n|Jean-Luc|1|",
}


@pytest.mark.parametrize("form", SAME_LIST)
def test_every_form_gives_the_same_names(form):
    assert read(SAME_LIST[form]).names == NAMES


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Al", ("al",)),
        ("Nan\nNull\nNone\nNan", ("nan", "null", "none", "nan")),
        ("María del Carmen\nAna\nEva", ("maría del carmen", "ana", "eva")),
        ("Mary Ann\n\nEva\n\nAna", ("mary ann", "eva", "ana")),
        ("Ana de la Paz y Rey\nEva\nIda", ("ana de la paz y rey", "eva", "ida")),
        ("Eva\nIda\nAna de la Paz y Rey", ("eva", "ida", "ana de la paz y rey")),
        ("Mary Ann\n\nEva\nAna", ("mary ann", "eva", "ana")),
        ("Blink 182\nEva\nAna\nAna 2", ("blink 182", "eva", "ana", "ana 2")),
        ("Emma 300\nAva 21", ("emma", "ava")),
        ("R2-D2\nLeia\nC-3PO", ("r2-d2", "leia", "c-3po")),
        ("name,mass\nApollo 11,4\nApollo 12,5", ("apollo 11", "apollo 12")),
        ("Ana\nEva\nNome\nIda", ("ana", "eva", "nome", "ida")),
        ("Ana Ruiz\nEva Paz\nSmith\nIda Roe", ("ana ruiz", "eva paz", "smith", "ida roe")),
        ('"Doe, Jo"\n"Roe, Al"', ("doe, jo", "roe, al")),
        ("ANA   3.3  1\nEVA   2.1  2", ("ana", "eva")),
        ("Ana (30)\nEva (21)", ("ana", "eva")),
        ("İpek\nअनिल", ("ipek", "अनिल")),
        ("小明、小红、小刚", ("小明", "小红", "小刚")),
    ],
)
def test_unusual_names_are_kept(text, names):
    assert read(text).names == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    assert read_names("José\nBegoña\nMaría\n".encode(encoding)).names == ("josé", "begoña", "maría")


def readings(content):
    """The names under the one encoding found, or under each that is offered."""
    try:
        return [read_names(content).names]
    except AmbiguousEncodingError as error:
        spellings = error.spellings
    assert len(set(spellings.values())) == len(spellings) > 1
    return [read_names(content, encoding=name).names for name in spellings]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_after_much_ascii(encoding):
    assert readings(("Alexandria\n" * 25_000 + "José").encode(encoding))[0][-1] == "josé"


def test_a_short_western_list_is_not_taken_for_a_rare_encoding():
    assert read_names("Sanni\nPäivi\nMarika\nAnton\nArmas\n".encode("cp1252")).names[1] == "päivi"


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
def test_a_short_roster_is_read_right_or_asked_about(shared, encoding):
    spanish = (shared / "data/untidy/spanish-latin1.txt").read_text("cp1252").splitlines()
    for seed in range(15):
        roster = "\n".join(random.Random(seed).sample(spanish, 30))
        assert read(roster).names in readings(roster.encode(encoding))


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "no encoding 'klingon'"),
        ("hex", "no encoding 'hex'"),
        ("a\0", "no encoding"),
        ("ascii", "not valid ascii"),
        ("unicode_escape", "not valid unicode_escape"),
    ],
)
def test_wrong_encoding(encoding, message):
    with pytest.raises(InputError, match=message):
        read("Zoë\n\\ud800", encoding=encoding)


def test_the_command_asks_for_an_encoding_and_takes_one(capsys):
    command = ["data", str(SAVED_BY_LIBREOFFICE / "windows-1252.csv"), "--column", "first name"]
    assert main(command) == 2
    assert "Use --encoding" in capsys.readouterr().err
    assert main([*command, "--encoding", "windows-1252"]) == 0
    assert capsys.readouterr().out.splitlines()[0] == "iñigo"


@pytest.mark.parametrize("file", ["class.xlsx", "utf-8.csv", "utf-16.tsv", "windows-1252.csv"])
def test_files_that_libreoffice_saved(file):
    encoding = "cp1252" if "1252" in file else None
    found = read_file(SAVED_BY_LIBREOFFICE / file, column="First name", encoding=encoding)
    assert found.names == ("iñigo", "zoë", "otto", "søren", "maría de los ángeles")
    assert [entry.reason for entry in found.left_out] == ["title", "header", "no name", "footer"]


def test_a_formula_with_no_value_stops_the_reader_only_among_the_names():
    assert read_names(workbook(A=[["Name", "n"], ["Ada_x000D_", "=1+A1"]])).names == ("ada",)
    for at in range(3):
        rows = [["Ana"], ["Eva"]]
        rows.insert(at, ['=PROPER("ida")'])
        with pytest.raises(InputError, match=f"Row {at + 1} has a formula with no stored value"):
            read_names(workbook(A=rows))


@pytest.mark.parametrize("text", ["Vostok 1\nSkylab 4", "Vostok 6\nVostok 1"])
def test_a_number_that_may_be_part_of_the_name_is_asked_about(text):
    with pytest.raises(AmbiguousColumnError) as error:
        read(text)
    kept, dropped = (read(text, column=label).names for label in error.value.columns)
    assert (kept, dropped[0]) == (tuple(text.lower().splitlines()), "vostok")


def test_a_role_is_not_a_heading():
    assert read("Al Li,Student\nBo Wu,Student", column="1").names == ("al li", "bo wu")


def test_rows_are_put_back_in_their_place():
    text = "Name,n\nAna,3\nNULL,2\n,1\nEva,1\nTotal,7"
    assert [entry.name for entry in read(text).left_out] == ["name", "null", "", "total"]
    found = read(text, put_back=[1, 3, 4, 99])
    assert found.names == ("name", "ana", "null", "eva")
    assert [entry.row for entry in found.left_out] == [4, 6]


def test_a_table_with_sentences_is_not_taken_for_prose():
    with pytest.raises(AmbiguousColumnError):
        read('Ana,"likes to sit at the front."\nEva,needs a seat by the door.')


def test_case_can_be_kept():
    name_list = read("Bo\nAbe", keep_case=True)
    assert (name_list.names, name_list.alphabet, name_list.column) == (("Bo", "Abe"), "ABbeo", None)


def test_rows_left_out_are_accounted_for():
    name_list = read("Births\n\nName,n\nAna,3\n,2\nName,n\nN/A,1\nEva,1\nTotal,7")
    assert (name_list.names, name_list.column) == (("ana", "eva"), "Name")
    assert name_list.left_out == (
        LeftOut(1, "Births", "title"),
        LeftOut(3, "Name, n", "header"),
        LeftOut(5, "2", "no name"),
        LeftOut(6, "Name, n", "repeated header"),
        LeftOut(7, "N/A, 1", "no name"),
        LeftOut(9, "Total, 7", "footer"),
    )


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("First name,Surname\n", ("First name", "Surname")),
        ("Girls,Boys\n", ("Girls", "Boys")),
        ("name,name\n", ("1", "2")),
        ("", ("1", "2")),
    ],
)
def test_each_ambiguous_column_can_be_chosen(header, columns):
    text = header + "Ana,Lee\nEva,Roy"
    with pytest.raises(
        AmbiguousColumnError, match=r"starts with 'Ana'.*starts with 'Lee'"
    ) as error:
        read(text)
    assert error.value.columns == columns
    assert [read(text, column=label).names for label in columns] == [("ana", "eva"), ("lee", "roy")]


def test_naming_a_column_makes_its_row_the_header():
    assert read("Dragon\nSmaug\nFafnir", column="DRAGON").names == ("smaug", "fafnir")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("nmae", "no column 'nmae'. Choose from 'name'"),
        ("0", "no column '0'"),
        ("3", "no column '3'"),
        ("count", "Column 'count' holds no names"),
    ],
)
def test_wrong_column(column, message):
    with pytest.raises(InputError, match=message):
        read("name,count\n" + COUNTED, column=column)


def test_workbook():
    rows = [["Our class"], [], [None, "Rank", "Name"]]
    rows += [[None, rank, name] for rank, name in enumerate(PLAIN.splitlines())]
    name_list = read_names(workbook(Class=rows))
    assert (name_list.names, name_list.column) == (NAMES, "Name")
    assert [entry.row for entry in name_list.left_out] == [1, 3]


def test_the_sheet_with_a_header_of_names_is_read():
    name_list = read_names(workbook(About=[["Made in May"]], Data=[["Name"], ["Ana"]]))
    assert name_list.names == ("ana",)
    assert name_list.left_out[-1] == LeftOut(1, "About", "other sheet")


def test_libraries_are_imported_only_to_read_a_file():
    script = "import sys, microgpt.lists; print(*sys.modules)"
    assert "chardet" not in subprocess.check_output([sys.executable, "-c", script], text=True)
    script = "import sys, microgpt.lists as lists; lists.read_names(b'Al'); print(*sys.modules)"
    assert "openpyxl" not in subprocess.check_output([sys.executable, "-c", script], text=True)


REFUSED = {
    "is empty": lambda: b"",
    "list is empty": lambda: b"name,count\n\n",
    "The list is empty": lambda: b"rank;name;sex;share",
    "No column seems to hold names": lambda: b"1\n2\n3",
    "file has 'name' .empty.": lambda: b"name,town\n,Ulm\n,Hof",
    "file has column 1 .starts with 'F'.": lambda: b"F,3\nM,2",
    "not text": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "not valid utf-8": lambda: "Zoë\nRenée\nJosé".encode()[:-1],
    "'JosÃ©'. has a damaged character": lambda: "Ana\nJosÃ©".encode(),
    "looks like JSON": lambda: b'["Ana", "Eva"]',
    "Row 2 has a stray quotation mark": lambda: b'Ana\n"Eva\nIda\n',
    "Row 2 has several values": lambda: b'Ana\n"Eva\nIda"\nUte',
    "Row 3 .'Doe, Jo, 1'. has more columns": lambda: b"name,n\nAna,2\nDoe, Jo,1\nEva,1",
    "column 2 .starts with 'Ida'": lambda: b"Ana\nEva, Ida\nUte",
    "Row 2 .* damaged character": lambda: "Ana\nJos\ufffd".encode(),
    "--recipe tiny-gpt": lambda: (
        b"It rained all day, so we stayed in.\nThen, at last, it did not rain."
    ),
    "running text": lambda: ("下了一天的雨、我们没有出门。" * 9 + "\n天晴了。").encode(),
    "one name or several": lambda: b"Ana Eva Ida",
    "Row 2 .* has 65 characters": lambda: b"a" * 64 + b"\n" + b"b" * 65,
    "larger than 20 MB": lambda: b"a" * (limits.MAX_FILE_BYTES + 1),
    "more than 1,000,000 names": lambda: b"a\n" * (2 * limits.MAX_NAMES),
    "10,001 distinct": lambda: "\n".join(chr(0x4E00 + n) for n in range(10_001)).encode(),
    "one sheet could hold the names: 'A', 'B'": lambda: workbook(A=[["Ana"]], B=[["Eva"]]),
    "spans more than": lambda: workbook(A=[{"XFD": "far"}] + [["Ana"]] * 1000),
    "another kind of zip": lambda: archive("names.txt", PLAIN),
    "damaged workbook": lambda: workbook(A=[["Ana"]])[:500],
    "unpacks to more than": lambda: archive("sheet.xml", bytes(limits.MAX_UNPACKED_BYTES + 1)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusal_names_the_cause(message):
    with pytest.raises(InputError, match=message):
        read_names(REFUSED[message]())


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        read_file(tmp_path)
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read_file(tmp_path / "absent.txt")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 20 MB"):
        read_file(tmp_path / "huge.txt")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    names=st.lists(st.from_regex(r"[bdkzéøж]{2,8}([ '-][bdkz]{2,8})?", fullmatch=True), min_size=2),
    title=st.sampled_from(["", "Births: 2020\n", "Our class\n\n"]),
    row=st.sampled_from(["{name}", "{name},{n}", '{n};"{name}"', "{n}\t{name}\t{n}"]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_saved_list_reads_back(names, title, row, newline, encoding):
    lines = [row.format(name="Name", n="Count")]
    lines += [row.format(name=name.upper(), n=n) for n, name in enumerate(names)]
    assert read_names((title + newline.join(lines)).encode(encoding)).names == tuple(names)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary() | st.text("ab1 ,;\t\n\"'#:\u200b").map(str.encode), st.sampled_from([None, "2"]))
def test_any_content_gives_names_or_a_message(content, column):
    try:
        names = read_names(content, column=column).names
    except InputError:
        return
    assert names
    assert all(name == name.strip() and 0 < len(name) <= limits.MAX_NAME_LENGTH for name in names)


@pytest.mark.parametrize("file", ["names.txt", "dinosaurs.txt", "three-kingdoms.txt"])
def test_clean_public_lists_come_through_whole(shared, file):
    path = shared / "data" / file
    assert read_file(path).names == tuple(path.read_text("utf-8").lower().splitlines())


@pytest.mark.parametrize(
    ("file", "column", "count", "first"),
    [
        ("berlin-2023.csv", None, 3822, "marie"),
        ("koeln-2010.csv", None, 5053, "marie"),
        ("forenames-by-country.csv", "localized name", 2480, "martina"),
        ("english-title-rows.txt", None, 29717, "aadi"),
        ("spanish-latin1.txt", None, 1349, "áditi"),
        ("irish-no-header.txt", None, 193, "adam"),
        ("upper-case.txt", None, 1219, "james"),
        ("korean.txt", None, 2754, "민준"),
    ],
)
def test_untidy_public_lists(shared, file, column, count, first):
    names = read_file(shared / "data" / "untidy" / file, column=column).names
    assert (len(names), names[0]) == (count, first)


@pytest.mark.parametrize(
    ("file", "column", "count", "last"),
    [
        ("long-first-name.txt", None, 4, "lia costa"),
        ("long-last-name.csv", "First name", 21, "maría de los ángeles"),
        ("student-email.csv", None, 3, "lia"),
        ("gradebook.csv", None, 4, "dube, themba"),
        ("addresses.txt", None, 3, "lia costa"),
        ("wrapped.txt", None, 8, "amelia"),
        ("arabic-commas.txt", None, 4, "يوسف"),
        ("numbered.txt", "whole line", 4, "soyuz 19"),
    ],
)
def test_rosters(shared, file, column, count, last):
    names = read_file(shared / "data/rosters" / file, column=column).names
    assert (len(names), names[-1]) == (count, last)


@pytest.mark.parametrize("second", ["Surname", "Last"])
def test_roster_with_two_columns_of_names(shared, second):
    path = shared / f"data/rosters/first-{second.lower()}.csv"
    with pytest.raises(AmbiguousColumnError) as error:
        read_file(path)
    assert error.value.columns == ("First", second)
    assert [len(read_file(path, column=label).names) for label in error.value.columns] == [20, 20]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("spanish-1252.csv", r"'Ińigo' \(Windows-1250\) or 'Iñigo' \(Windows-1252\)"),
        ("english-1252.csv", r"Iñaki, Søren' \(Windows-1252\)"),
        ("numbered.txt", "could be part of the name"),
        ("formulas.xlsx", "formula with no stored value"),
    ],
)
def test_rosters_that_are_asked_about(shared, file, message):
    with pytest.raises(InputError, match=message):
        read_file(shared / "data/rosters" / file)


def test_public_list_in_windows_1252_keeps_its_tildes(shared):
    assert "ñ" in read_file(shared / "data/untidy/spanish-latin1.txt").alphabet


def test_public_list_with_two_columns_of_names(shared):
    with pytest.raises(AmbiguousColumnError) as error:
        read_file(shared / "data/untidy/forenames-by-country.csv")
    assert error.value.columns == ("Localized Name", "Romanized Name")
