"""A Pygments lexer for MLIR. It colours any text, valid or not, and marks nothing as an error."""

from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

_KEYWORDS = (
    "affine_map affine_set attributes dense do else false init ins iter_args loc max min module "
    "outs private return symbol to true"
)


class MlirLexer(RegexLexer):  # type: ignore[misc]
    name = "MLIR"
    aliases = ["mlir"]
    filenames = ["*.mlir"]

    tokens = {
        "root": [
            (r"//.*", Comment),
            (r"\A%%mlir\b.*", Comment),
            (r'"(\\.|[^"\\\n])*"', String),
            (r"%[\w$.]+(#\d+)?", Text),
            (r"@[\w$.]+", Name.Function),
            (r"[#!^][\w$.]+", Name.Label),
            (words(("floordiv", "ceildiv", "mod"), suffix=r"\b"), Operator.Word),
            (r"(index|[su]?i\d+|b?f\d+|memref|tensor|vector)\b(?!\.)", Keyword.Type),
            (r"[A-Za-z_]\w*(\.\w+)+", Keyword),
            (r"step(?= [%(\d])", Keyword),  # Elsewhere it is a symbol's name.
            (words(_KEYWORDS.split(), suffix=r"\b"), Keyword),
            (r"[A-Za-z_][\w$]*", Text),
            (r"0x[0-9a-fA-F]+|\d+(\.\d*([eE][-+]?\d+)?)?", Number),
            (r"\s+|.", Text),
        ]
    }
