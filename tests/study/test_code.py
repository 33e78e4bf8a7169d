import ast

from support.reference import ROOT

from metaselect.study.code import _statements, code_behind


def test_picking_out_our_imports_misses_none():
    def imports(path, is_ours):
        nodes = _statements(path, is_ours)
        return {ast.dump(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)}

    for path in (ROOT / "src").rglob("*.py*"):
        if path.suffix in (".py", ".pyi"):
            assert imports(path, is_ours=True) >= imports(path, is_ours=False), path


def test_an_algorithms_code_covers_what_it_imports_and_no_other_algorithm():
    code = code_behind("metaselect.classifiers.trees.c45.C45")
    assert "metaselect.classifiers.trees.growth" in code.sources
    assert "metaselect.classifiers.trees.cart" not in code.sources
    assert "numba" in code.libraries
