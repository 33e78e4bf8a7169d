"""These are the spellings of a missing value, in lower case."""

BLANK = frozenset({"", "?"})

# Not "none" or "-": in a nominal column those are usually values.
IN_NAMES = BLANK | {"na", "n/a", "nan", "null", "#n/a", "<na>", "\\n"}

IN_NUMBERS = IN_NAMES | {
    *("none", "nil", "nat", "missing", "unknown", "n.a.", "n.a", "#na", "-nan"),
    *("-", "--", "---", "–", "—", ".", ".."),
    *("0000-00-00", "0000-00-00 00:00:00"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"),
}
