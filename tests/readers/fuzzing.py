"""Damages a file of each format at random, and reads it under caps: python fuzzing.py FOLDER ROUNDS."""

import faulthandler
import gzip
import random
import resource
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from omicport import read_matrix
from omicport_core.errors import InputError

SECONDS, BYTES = 60, 2 * 2**30
PIECES = [b"", b"\0", b"\xff", b"\x7f\xff\xff\xff", b"\1", b"\t", b"\n", b'"', b",", b"9999999", b"-", b"#"]


def sound_files(folder):
    """Files by name. R's are unpacked, or their checksum would catch all the damage."""
    from scipy import io, sparse

    table = pd.DataFrame(np.arange(48.0).reshape(8, 6) ** 2 % 17).add_prefix("g", axis=0).add_prefix("s")
    table.to_csv(folder / "table.csv")
    io.mmwrite(folder / "matrix.mtx", sparse.coo_array(table))
    (folder / "genes.tsv").write_text("\n".join(table.index))
    (folder / "barcodes.tsv").write_text("\n".join(table.columns))
    with suppress(ImportError):
        table.to_excel(folder / "table.xlsx")
    with suppress(ImportError):
        table.to_parquet(folder / "table.parquet")
    io.savemat(folder / "table.mat", {"X": table.to_numpy(), "genes": table.index.to_numpy(object)})
    files = {path.name: path.read_bytes() for path in sorted(folder.glob("[tm]a*"))}
    soft = "^SUBSET = 1\n!subset_description = a\n!subset_sample_id = GSM1\n!subset_type = b\n!dataset_table_begin\n"
    files["GDS.soft"] = f"{soft}ID_REF\tGSM1\tGSM2\na\t1\t2\nb\t3\t4\n!dataset_table_end\n".encode()
    for name in ("frame", "expression_set", "sparse", "beside", "dge_list", "deferred"):
        files[f"{name}.rds"] = gzip.decompress(Path(__file__).with_name("samples").joinpath(f"{name}.rds").read_bytes())
    return files


def main(folder, rounds):
    files, generator, faults = sound_files(folder), random.Random(0), 0
    cap = psutil.Process().memory_info().vms + BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for name, sound in list(files.items()) * rounds:
        content = bytearray(sound)
        for _ in range(generator.randint(1, 3)):
            start, piece = generator.randrange(len(content)), generator.choice(PIECES)
            content[start : start + (len(piece) or 1)] = piece
        (folder / name).write_bytes(content)
        faulthandler.dump_traceback_later(SECONDS, exit=True)
        try:
            values = read_matrix(folder / name).by_sample
            assert values.size
            assert all(names.is_unique for names in values.axes)
        except InputError:
            pass
        except Exception:
            faults += 1
            print(name, traceback.format_exc(limit=-2))
    print(f"{len(files) * rounds} damaged files, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
