"""A program's code by what it defines, with comments, docstrings and layout left out."""

import ast

MAIN = "__main__"  # the lines that run only when the file is run alone


def definitions_in(tree: ast.Module) -> dict[str, str]:
    """By names such as `dot` and `GPT.train`. `GPT` itself is the class without its methods."""
    found: dict[str, str] = {}

    def add(name: str, *code: object) -> None:
        found[name] = found.get(name, "") + _spelled(list(code))

    for statement in filter(_does_something, tree.body):
        match statement:
            case ast.ClassDef(name=name, body=body):
                add(name, name, statement.decorator_list, statement.bases, statement.keywords)
                for part in filter(_does_something, body):
                    add(f"{name}.{part.name}" if isinstance(part, ast.FunctionDef) else name, part)
            case (
                ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ):
                add(name, statement)
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
                add(MAIN, statement)
            case _:
                add(ast.unparse(statement), statement)
    return found


def _does_something(node: object) -> bool:
    return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _spelled(node: object) -> str:
    """Model files keep a hash of this. `ast.dump` would not do: it varies with Python's version."""
    if isinstance(node, list):
        return f"[{','.join(map(_spelled, filter(_does_something, node)))}]"
    if isinstance(node, ast.AST):
        given = [(key, part) for key, part in ast.iter_fields(node) if part not in (None, [])]
        fields = ",".join(f"{key}={_spelled(part)}" for key, part in sorted(given))
        return f"{type(node).__name__}({fields})"
    return ascii(node)
