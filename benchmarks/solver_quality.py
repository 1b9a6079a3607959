"""Print the quality table of docs/solver.md, by the outside scorer: python -m benchmarks.solver_quality"""

from tests.support import SHARED, terrains
from tests.support.control import solved
from tests.support.scoring import corpus_weights, score

SHAPE = 384, 384
# Not one that the solver was tuned on.
SEED = 2024


def all_terrains():
    for folder in sorted((SHARED / "corpus" / "terrains").iterdir()):
        yield f"`{folder.name}`", corpus_weights(folder.name)
    for name, make in terrains.KINDS.items():
        yield f"Generated: {name}", make(SHAPE, seed=SEED)


def main():
    print("| Terrain | Error (floor), 2 slots | 3 slots | 4 slots | Seams (junctions), 2 slots | Blotch, 3 slots |")
    print("| --- " * 6 + "|")
    worst_seams = 0
    for name, dense in all_terrains():
        two, three, four = results = [score(dense, solved(dense, slots)) for slots in (2, 3, 4)]
        errors = " | ".join(f"{result['error']:.2f} ({result['floor']:.2f})" for result in results)
        print(
            f"| {name} | {errors} | {two['seams']:.3f} ({two['junctions']:.3f}) | {three['blotch']:.2f} |", flush=True
        )
        worst_seams = max(worst_seams, three["seams"], four["seams"])
    print(f"Most seams at 3 or 4 slots: {worst_seams}")


if __name__ == "__main__":
    main()
