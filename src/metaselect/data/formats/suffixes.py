"""Name the file formats by their suffixes, and refuse by name those that are not read.

Planning loads this module, so it imports no numerical library.
"""

import re
from pathlib import PurePath

from metaselect.errors import InputError

PACKED = ".gz", ".bz2", ".xz", ".zip"
TEXT = ".csv", ".tsv", ".tab", ".dat", ".data", ".test", ".arff", ".ts"
JSON = ".json", ".jsonl", ".ndjson"
PARQUET = ".parquet", ".pq"
FEATHER = ".feather", ".ftr", ".arrow", ".ipc"
WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
STATA = (".dta",)
SAS = ".sas7bdat", ".xpt"
TABLES = *TEXT, *JSON, *PARQUET, *FEATHER, *WORKBOOKS, *STATA, *SAS

# Each format that is not read has its suffixes, and a pattern for its first bytes.
_NOT_READ = {
    "an SPSS file": (".sav .zsav .por", rb"\$FL[23]@"),
    "a Python pickle": (".pkl .pickle .joblib", rb"\x80[\x02-\x05]"),
    "an HDF5 file": (".h5 .hdf .hdf5", rb"\x89HDF"),
    "an SQLite database": (".sqlite .sqlite3", rb"SQLite format 3\0"),
    "a database": (".db .duckdb .mdb .accdb .dbf", None),
    "an R data file": (".rds .rda .rdata", rb"RD[XA][23]\n"),
    "a MATLAB file": (".mat", rb"MATLAB \d\.\d MAT-file"),
    "a NumPy file": (".npy .npz", rb"\x93NUMPY"),
    "an ORC file": (".orc", None),
    "an Avro file": (".avro", rb"Obj\x01"),
    "a PDF document": (".pdf", rb"%PDF-\d"),
    "a document": (".doc .docx .odt .rtf .pptx .numbers", None),
    "an XML file": (".xml", rb"<\?xml "),
    "a web page": (".html .htm", None),
    "an image": (".png .jpg .jpeg .gif", rb"\x89PNG|\xff\xd8\xff"),
    "a tar archive": (".tar .tgz", rb"(?s).{257}ustar(\0|  \0)"),
    "a 7-Zip archive": (".7z", rb"7z\xbc\xaf"),
    "a RAR archive": (".rar", rb"Rar!\x1a"),
    "a Zstandard archive": (".zst", rb"\x28\xb5\x2f\xfd"),
}
# These formats are read, but only under their own suffixes.
_MISNAMED = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d1AY&SY",
    ".xz": rb"\xfd7zXZ",
    ".zip or .xlsx": rb"PK\x03\x04",
    ".xls": rb"\xd0\xcf\x11\xe0",
    ".parquet": rb"PAR1\x15",
    ".feather": rb"ARROW1\0",
    ".dta": rb"<stata_dta>",
    ".xpt": rb"HEADER RECORD\*{7}",
}


def unpacked_name(name: str) -> str:
    """Return a file's name without the suffix of its compression."""
    path = PurePath(name)
    return path.stem if path.suffix.lower() in PACKED else path.name


def suffix_of(name: str) -> str:
    """Return the suffix that names a file's format, such as `.csv` for `Iris.CSV.gz`."""
    return PurePath(unpacked_name(name).lower().removesuffix(".txt")).suffix


def check_suffix(source: object, suffix: str) -> None:
    """Refuse a file whose suffix is that of a format that is not read."""
    for kind, (suffixes, _) in _NOT_READ.items():
        if suffix in suffixes.split():
            raise _not_read(source, kind)


def check_opening(source: object, opening: bytes) -> None:
    """Refuse a file that is named like text, if its first bytes are those of another format."""
    for kind, (_, signature) in _NOT_READ.items():
        if signature and re.match(signature, opening):
            raise _not_read(source, kind)
    for suffix, signature in _MISNAMED.items():
        if re.match(signature, opening):
            raise InputError(f"{source} is not text, but a {suffix} file. Give it that suffix.")


def _not_read(source: object, kind: str) -> InputError:
    return InputError(
        f"{source} is {kind}, a format that is not read. Save its table as CSV, Parquet or xlsx."
    )
