"""Catalogue files, as people save and type them."""

import pytest

from unseen import UnseenError, UnseenWarning, load_catalogue

EXPECTED = {"order": r"ORD-\d{4,6}", "caf\u00e9": '[a-z;"]+'}
CSV = 'name,pattern\norder,"ORD-\\d{4,6}"\ncaf\u00e9,"[a-z;""]+"\n'
JSON = '{"order": "ORD-\\\\d{4,6}", "caf\u00e9": "[a-z;\\"]+"}'
TOML = "[formats]\norder = 'ORD-\\d{4,6}'\n\"caf\u00e9\" = '[a-z;\"]+'\n"


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.csv", CSV),
        ("clean.json", JSON),
        ("clean.toml", TOML),
        ("typed.tsv", 'name\tpattern\norder\tORD-\\d{4,6}\ncaf\u00e9\t[a-z;"]+\n'),
        ("semicolons.csv", 'name;pattern\norder;ORD-\\d{4,6}\ncaf\u00e9;"[a-z;""]+"\n'),
        ("spaced.csv", CSV.replace(",p", ", p").replace(',"', ', "')),
        ("title.csv", 'Our "formats, by name\n,\n\n' + CSV),
        ("empty-rows.csv", CSV.replace("\n", "\n\n,\n  \n")),
        ("trailing-cells.csv", CSV.replace("\n", ",,\n")),
        ("capitals.CSV", CSV.replace("name,pattern", '"Name","PATTERN "')),
        ("two-pasted.csv", CSV + CSV),
        ("no-extension", CSV.rstrip()),
        ("old-mac.csv", CSV.replace("\n", "\r")),
        ("more.csv", 'note,pattern,name\n"a\nb","ORD-\\d{4,6}",order\n,"[a-z;""]+",caf\u00e9\n'),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
@pytest.mark.parametrize("windows", [False, True])
def test_each_form_gives_the_same_catalogue(tmp_path, name, text, windows):
    text = "\ufeff" + text.replace("\n", "\r\n") if windows else text
    catalogue = load_catalogue(saved(tmp_path, name, text))
    assert [(name, str(language)) for name, language in catalogue.items()] == [*EXPECTED.items()]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "name,regex\na,b\n", "missing column 'pattern';"),
        ("f.csv", "a,b\n", "missing column 'name' and 'pattern'"),
        ("f.csv", "name,pattern,pattern\na,b,c\n", "line 1.*one column"),
        ("f.csv", "", "empty"),
        ("f.csv", "name,pattern\n\n", "empty"),
        ("f.json", "{}", "empty"),
        ("f.toml", "[formats]\n", "empty"),
        ("f.csv", "name,pattern\na,x\nb,y\na,z\n", "'a' has two patterns.*line 2.*line 4"),
        ("f.json", '{"a": "x", "a": "z"}', "'a' has two patterns"),
        ("f.toml", "[formats]\nid = 'x'\nid = 'z'\n", "line 3.*id = 'z'"),
        ("f.toml", "[formats]\nid = 'x'\nid = 'z'", "id = 'z'"),
        ("f.csv", "name,pattern\na,\\d{1,3}\n", "line 2.*double quotes"),
        ("f.csv", "name,pattern,note\na,\\d{1,3}\n", "line 2.*double quotes"),
        ("f.csv", "name,pattern,note\na,[.,]x\n", "'a'.*bad pattern"),
        ("f.csv", 'name,pattern\na,"x\nb,y\n', "line 2.*quotes"),
        ("f.csv", "name,pattern\nx,y\na,\n", "line 3.*'a' has no pattern"),
        ("f.csv", "name,pattern\n,x\n", "line 2.*no name"),
        ("f.csv", CSV.encode("utf-16-le"), "byte-order mark"),
        ("f.xlsx", b"PK\x03\x04\x14\x00", "save it as CSV"),
        ("f.json", '{"a": "\\d"}', "backslashes are doubled"),
        ("f.json", '{"a": "\\bx"}', "'a' has a backspace"),
        ("f.toml", '[formats]\na = "\\d"', "single quotes"),
        ("f.json", '["x"]', "one object"),
        ("f.json", '{"type": "string", "pattern": "^a+$"}', "is a JSON Schema"),
        ("f.json", '{"$schema": "x", "properties": {"id": {}}}', "is a JSON Schema"),
        ("f.json", '{"a": 7}', "'a' is not a string"),
        ("f.toml", "a = 'x'", r"\[formats\] table"),
        ("f.toml", "[formats]\nchembl.cell = 'x'", "dots"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(UnseenError, match=message):
        load_catalogue(saved(tmp_path, name, content))


@pytest.mark.parametrize(("name", "text"), [("f.csv", CSV), ("f.json", JSON), ("f.toml", TOML)])
def test_windows_encodings(tmp_path, name, text):
    assert list(load_catalogue(saved(tmp_path, name, text.encode("utf-16")))) == [*EXPECTED]
    with pytest.warns(UnseenWarning, match="Windows-1252"):
        assert list(load_catalogue(saved(tmp_path, name, text.encode("cp1252")))) == [*EXPECTED]


@pytest.mark.parametrize("pattern", [" x", "x ", "x\u00a0"])
def test_a_space_around_a_pattern_counts_but_not_silently(tmp_path, pattern):
    with pytest.warns(UnseenWarning, match="line 2: the pattern of 'a' begins or ends"):
        catalogue = load_catalogue(saved(tmp_path, "f.csv", f"name,pattern\na,{pattern}\n"))
    assert list(catalogue["a"]) == [pattern]


def test_sources_merge_in_order(tmp_path):
    files = saved(tmp_path, "a.csv", CSV), saved(tmp_path, "b.json", '{"z": "z+"}')
    assert list(load_catalogue(*files, files[0], patterns=["y+"])) == [*EXPECTED, "z", "y+"]
    with pytest.raises(UnseenError, match=r"'order' has two patterns.*a\.csv.*c\.json"):
        load_catalogue(*files, saved(tmp_path, "c.json", '{"order": "x"}'))
