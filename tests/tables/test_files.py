import csv
import datetime
import gzip
import io
import json
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibench.errors import InputError
from gibench.tables import find_column, read_table

HEADER = ["name", "gender", "birth_year"]
ROWS = [["José García", "m", "1990"], ["Nan", "f", ""], ["Na", "f", "1985"], ["None", "", "2001"]]
CLEAN = "name,gender,birth_year\nJosé García,m,1990\nNan,f,\nNa,f,1985\nNone,,2001\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="people.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def cells(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def workbook(sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for area in merged:
            sheet.merge_cells(area)
    book.save(file := io.BytesIO())
    return file.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "separator hint": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "title": "Staff survey\n\n" + CLEAN,
    "padded title": "Staff survey,,\n,,\n" + CLEAN,
    "title with commas": "Staff, by gender, 2020\n" + CLEAN.replace(",", ";"),
    "details": "Country:,Spain,\nExported:,2020,\n" + CLEAN,
    "group names": "Person,Labels,Dates\n" + CLEAN,
    "comments": "# Made by a script\n" + CLEAN + "# End, at last\n",
    "blank rows": "\n" + CLEAN.replace("Nan", "\n  \n,,\nNan") + "\n\n",
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "space before a quote": CLEAN.replace("José García,m", 'José García, "m"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on one row": CLEAN.replace("1985", "1985,,"),
    "trailing separator on the header": CLEAN.replace("year", "year,"),
    "joined files": "\ufeff" + CLEAN.replace("Na,", "\ufeffname,gender,birth_year\nNa,"),
    "totals": CLEAN + "Total,4,\n",
    "units": CLEAN.replace("José", ",,(year)\nJosé"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_variant_gives_the_clean_table(read, content):
    assert cells(read(content)) == [HEADER, *ROWS]


def test_every_format_gives_the_same_text(read):
    typed = pd.DataFrame(ROWS, columns=HEADER).replace("", None).astype({"birth_year": float})
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    records[0]["birth_year"] = 1990
    contents = {
        "a.parquet": typed.set_axis([3, 1, 4, 2]).to_parquet(),
        "a.jsonl": typed.to_json(orient="records", lines=True),
        "mixed types.jsonl": "\n\n".join(map(json.dumps, records)),
        "a.json": json.dumps(records, indent=1),
        "a.xlsx": workbook({"A": [["Staff"], [], HEADER, ["José García", "m", 1990.0], *ROWS[1:]]}),
        "a.csv.gz": gzip.compress(CLEAN.encode()),
        "really text.xls": CLEAN.replace(",", "\t"),
    }
    for name, content in contents.items():
        assert cells(read(content, name)) == [HEADER, *ROWS], name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Na,", "Li, Na,"), "line 4 has 4 cells but the header has 3"),
        (CLEAN.replace("Na,f,", "Na,"), "line 4 has 2 cells"),
        (CLEAN.replace("Na,", "#12,Na,"), "line 4 has 4 cells"),
        ("Title\n" + CLEAN.replace("1985", '"1985'), "quotation mark on line 5"),
        (CLEAN.replace("Nan", '"Nan').replace("None", '"None"'), "quotation mark on line 3"),
        ("", "is empty"),
        ("name,gender\n\n", "has a header but no rows"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"PAR1 cut short", "Cannot read people.csv"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "it is not CSV"),
        ('{"name": "Ana"}\n{"name": \n', "line 2 is not valid JSON"),
    ],
)
def test_a_damaged_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"There is no file .*absent\.csv"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["José"], "cp1252"),
        (["René", "Iñaki", "Anaïs", "Muñoz", "João", "Hélène", "Mª Jesús", "O’Neil"], "cp1252"),
        (["Анна", "Сергей", "Ольга"], "cp1251"),
        (["Μαρία", "Γιώργος", "Ελένη"], "cp1253"),
        (["田中花子", "山田太郎", "さくら"], "cp932"),
    ],
)
def test_a_code_page_is_read_and_stated(read, names, encoding):
    frame = read("\n".join(["name", *names]).encode(encoding))
    assert frame["name"].tolist() == names
    assert f"read as {encoding}" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łukasz", "cp1250"),
        ("Ana Petrović", "cp1250"),
        ("Jiří", "cp1250"),
        ("Ayşe", "cp1254"),
        ("Céline", "mac-roman"),
        ("José", "cp850"),
    ],
)
def test_a_code_page_that_would_garble_a_name_has_to_be_named(read, name, encoding):
    content = f"name,gender\n{name},f\n".encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding=encoding)["name"].tolist() == [name]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_down_the_file_is_read(read, encoding):
    content = "name,gender\n" + "Anna,f\n" * 100_000 + "Zoë,f\n"
    assert read(content.encode(encoding))["name"].iloc[-1] == "Zoë"


@pytest.mark.parametrize("between", [0, 100_000])
def test_files_joined_in_two_encodings_are_refused(read, between):
    start = ("name,gender\nJosé,m\n" + "Anna,f\n" * between).encode()
    with pytest.raises(InputError, match="--encoding"):
        read(start + "Zoë,f\n".encode("cp1252"))


def test_a_wrong_encoding_is_refused(read):
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(CLEAN, encoding="klingon")
    with pytest.raises(InputError, match="not all utf-8 text"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")


def test_commas_in_a_single_column_belong_to_the_names(read):
    assert cells(read("name\nLi, Na\nRuiz, Ana\n")) == [["name"], ["Li, Na"], ["Ruiz, Ana"]]


def test_a_header_with_no_usual_heading_is_found(read):
    assert list(read("Results\n,real,guess\n0,f,f\n1,m,person\n")) == [
        "(column 1)",
        "real",
        "guess",
    ]
    assert list(read("Run,3\nreal,guess\nf,f\n", expected=["Real", "guess"])) == ["real", "guess"]


def test_a_repeated_heading_is_refused_only_when_it_is_used(read):
    frame = read("name,note,note\nAna,a,b\n")
    assert find_column(frame.columns, "Name", "--by") == "name"
    with pytest.raises(InputError, match=r"'note \(column 2\)' and 'note \(column 3\)'"):
        find_column(frame.columns, "note", "--by")


def test_the_name_of_an_image_file_keeps_its_decomposed_accents(read):
    assert cells(read("name,image\nZoe\u0308,Zoe\u0308.jpg\n"))[1] == ["Zoë", "Zoe\u0308.jpg"]


def test_nested_json_keys_become_columns(read):
    expected = [["who.name", "gender"], ["Ana", "f"]]
    assert cells(read('{"who": {"name": "Ana"}, "gender": "f"}', "a.jsonl")) == expected
    assert cells(read('[{"who": {"name": "Ana"}, "gender": "f"}]', "a.json")) == expected


def test_the_sheet_with_the_data_is_found_behind_a_summary(read):
    frame = read(workbook({"Summary": [["gender", "count"], ["f", 2]], "Staff": [HEADER, *ROWS]}))
    assert cells(frame) == [HEADER, *ROWS]
    assert frame.attrs["notes"] == ("The sheet 'Staff' was read.",)


def test_one_of_two_sheets_of_data_has_to_be_chosen(read):
    content = workbook({"2019": [HEADER, ROWS[0]], "New staff": [HEADER, ROWS[1]]})
    with pytest.raises(InputError, match=r"'2019', 'New staff'.*--sheet"):
        read(content)
    with pytest.raises(InputError, match="Choose from: 2019, New staff"):
        read(content, sheet="2020")
    assert cells(read(content, sheet="new staff")) == [HEADER, ROWS[1]]


def test_a_cell_merged_downwards_holds_for_each_row(read):
    rows = [[], [None, "name", "country"], [None, "Ana", "Peru"], [None, "Luz", None]]
    assert read(workbook({"A": rows}, merged=["C3:C4"]))["country"].tolist() == ["Peru", "Peru"]


def test_a_date_cell_has_no_time(read):
    frame = read(workbook({"A": [["name", "born"], ["Ana", datetime.datetime(1990, 5, 1)]]}))
    assert frame["born"].tolist() == ["1990-05-01"]


cell = st.text('abé王 ,;\t"\n', max_size=6).map(str.strip)


@given(
    st.lists(st.tuples(cell.filter(bool), cell, cell), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, separator, quoting):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [HEADER, *rows]
    )
    assert cells(read(text.getvalue())) == [HEADER, *map(list, rows)]


def test_an_opendocument_sheet_is_read(read):
    def row(values):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, values))}</table:table-row>"

    sheet = f'<table:table table:name="A">{"".join(map(row, [HEADER, *ROWS]))}</table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", sheet)
    assert cells(read(file.getvalue(), "a.ods")) == [HEADER, *ROWS]
