"""What the text of one cell looks like: a name, a heading, a number or a note."""

import re

NAME_WORD = (
    "(?:first|last|given|middle|full|fore|sur|nick|user|baby|vor|nach|ruf|familien)?name[ns]?"
    "|pr[eé]noms?|noms?|nombres?|apellidos?|(?:cog|sobre)?nomes?|(?:voor|achter)?naam"
    "|(?:for)?navn|(?:för)?namn|etunimi|imię|imiona|nazwisko|jméno|isim|имя|имена|фамилия|όνομα"
    "|姓名|名字|名前|氏名|이름|성명|الاسم"
)
NAME_HEADING = re.compile(rf"(?:(?:first|last|given|middle|full|family) )?(?:{NAME_WORD})")
MENTION_OF_NAMES = re.compile(rf"\b(?:{NAME_WORD})\b")
# Such a word heads a column of names, but can also be a value: a role, or a rank.
PERSON_HEADING = re.compile("first|students?|pupils?|learners?|participants?")
SURNAME_HEADING = re.compile("last|family")
ATTRIBUTE_HEADING = re.compile(
    "id|index|rank|count|number|frequency|year|age|date|gender|sex|origin|meaning|notes?|comments?"
    "|e ?mail(?: address)?|anzahl|geschlecht|jahr|sexe|sexo"
)
# These head a column that may or may not be the one to learn from.
TOPIC_HEADING = re.compile("words?|city|cities|towns?|country|countries|species|titles?|values?")
SEX = re.compile("(?:fe)?male|boys?|girls?|unisex|männlich|weiblich")
CODE = re.compile(rf"[a-z]|[A-Z]{{1,2}}|(?i:{SEX.pattern}|yes|no|true|false)")
TOTAL = re.compile("(?:grand |sub)?totals?|summe|(?:ins)?gesamt")
TITLE_WORDS = re.compile(
    r"\b(?:roster|students|pupils|(?:our|my) class|\d+ (?:rows|records|entries))\b"
    rf"|^(?:class|clase|classe|klasse|list of|lista de|liste des?) |^(?:page|{TOTAL.pattern}) \d"
)
# A learning platform adds these rows to its gradebook.
NOT_A_STUDENT = frozenset({"Points Possible", "Student, Test", "Test Student"})
FORMULA = re.compile(r"=[^\s=]")

# Case matters: Nan and Null are names.
MISSING_VALUES = frozenset({"N/A", "n/a", "NaN", "NULL", "<NA>", "#N/A"})
NOT_IN_A_NAME = re.compile(r"[\d:@=]")
SIGN_OF_A_NOTE = re.compile(r"[:@=\N{FULLWIDTH COLON}]|^©|\d[/.-]\d+[/.-]\d|\d{4}|^[-*_~`]{2}")


def words(cell: str) -> str:
    """Spell "First_Name", "firstName" and "First name:" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", cell)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not has_letters(cell)


def could_be_name(cell: str) -> bool:
    return has_letters(cell) and not NOT_IN_A_NAME.search(cell)


def is_code(cell: str) -> bool:
    """Tell a value such as "F", "NY" or "female", which describes a name."""
    return bool(CODE.fullmatch(cell))


def is_name_heading(cell: str) -> bool:
    return bool(NAME_HEADING.fullmatch(words(cell)))


def is_person_heading(cell: str) -> bool:
    return bool(PERSON_HEADING.fullmatch(words(cell)))


def could_head_names(cell: str) -> bool:
    is_surname = bool(SURNAME_HEADING.fullmatch(words(cell)))
    return is_surname or is_person_heading(cell) or mentions_names(cell)


def is_formula(cell: str) -> bool:
    return bool(FORMULA.match(cell))


def is_attribute_heading(cell: str) -> bool:
    return bool(ATTRIBUTE_HEADING.fullmatch(words(cell)))


def is_heading(cell: str) -> bool:
    is_topic = bool(TOPIC_HEADING.fullmatch(words(cell)))
    return is_topic or is_name_heading(cell) or is_attribute_heading(cell)


def is_sex(cell: str) -> bool:
    return bool(SEX.fullmatch(words(cell)))


def mentions_names(cell: str) -> bool:
    return bool(MENTION_OF_NAMES.search(words(cell)))


def is_note(cell: str) -> bool:
    """Tell a title or a footer such as "Baby names", "Source: SSA", "Page 1" or "Total"."""
    return not is_formula(cell) and bool(
        SIGN_OF_A_NOTE.search(cell)
        or TOTAL.fullmatch(words(cell))
        or TITLE_WORDS.search(words(cell))
        or (" " in cell and mentions_names(cell))
    )
