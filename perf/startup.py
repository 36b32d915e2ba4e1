"""How long the commands that do no work take to answer."""

from harness import gibench, measure

if __name__ == "__main__":
    for argument in ("--help", "list"):
        found = measure(gibench(argument), repeats=7)
        print(f"gibench {argument}: {found.seconds:.2f} s (target: under 0.5 s)")
