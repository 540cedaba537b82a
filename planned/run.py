"""Train the runs of the designs that no chapter shows yet: `python planned/run.py NAME...`.

Give it an empty `TRBM_CACHE_DIR`. Finished runs are kept in `planned/runs`, and not trained again.
When a chapter takes over a design, `python planned/run.py` puts them in the cache, from where the
chapter publishes them.
"""

import shutil
import sys
from pathlib import Path

from trbm.experiments import (
    at_effective_rate,
    get_runs,
    preset_settings,
    with_validation,
)
from trbm.experiments.publishing import publish
from trbm.experiments.store import Store
from trbm.support.locations import cache_dir

HERE = Path(__file__).parent
SHORT = preset_settings("short")
HELD_OUT = with_validation(SHORT, "mnist")


def thousand_labels() -> None:
    usual = HELD_OUT.change(labels=1000)
    others = [usual.change(pretraining={name: 0.2}) for name in ("rate", "initial_scale")]
    for base, T in (usual, 1), (usual, 0.5), (others[0], 1), (others[1], 1):
        get_runs(at_effective_rate(base, T, 0.1).grid(seed=range(5, 13)))


DESIGNS = [thousand_labels]

if __name__ == "__main__":
    cache = Store(cache_dir())
    (HERE / "runs").mkdir(exist_ok=True)
    shutil.copytree(HERE / "runs", cache.folder / "runs", dirs_exist_ok=True)
    try:
        for name in sys.argv[1:]:
            {design.__name__: design for design in DESIGNS}[name]()
    finally:
        found = [cache.get_run(path.stem) for path in (cache.folder / "runs").glob("*.npz")]
        publish(filter(None, found), folder=HERE)
