"""Compares a study's arms as the usage-crossover paper does: by the best and mean fitness of each generation.

python by_generation.py runs/avoidance-study     (needs `pip install pandas scipy`)
"""

import sys
from pathlib import Path

import pandas
from scipy.stats import ttest_ind

history = pandas.read_csv(Path(sys.argv[1], "history.csv"))
baseline, *others = history.arm.unique()
end = history[history.arm == baseline].generation.max()
for column, first, last in [("best", 1, 5), ("best", 10, end), ("mean", 1, end)]:
    runs = history[history.generation.between(first, last)].groupby(["arm", "seed"])[column].mean()
    print(f"{column}, generations {first} to {last}: {baseline} {runs[baseline].mean():.1f}")
    for arm in others:
        low, high = ttest_ind(runs[arm], runs[baseline], equal_var=False).confidence_interval()
        print(f"  {arm:12} {(low + high) / 2:+.1f} [{low:+.1f}, {high:+.1f}]")
