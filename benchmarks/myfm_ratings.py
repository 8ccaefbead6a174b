"""myFM as a program: python myfm_ratings.py TRAINING TEST RANK COLUMN... prints RMSE and seconds.

Each column is one-hot, with | between several values. `time` counts by its day.
"""

import sys
import time

import myfm
import numpy as np
import pandas as pd
from scipy import sparse


def one_hot(column: pd.Series) -> sparse.csr_matrix:
    if column.name == "time":
        column = column // 86_400
    elif pd.api.types.is_string_dtype(column):
        column = column.str.split("|").explode()
    codes = pd.factorize(column)[0]
    return sparse.csr_matrix((np.ones(len(codes)), (column.index, codes)))


def main(training_file: str, test_file: str, rank: str, *columns: str) -> None:
    start = time.perf_counter()
    training, test = (pd.read_csv(f, keep_default_na=False) for f in (training_file, test_file))
    both, size = pd.concat([training, test], ignore_index=True), len(training)
    blocks = [one_hot(both[column]) for column in columns]
    features, rating = sparse.hstack(blocks).tocsr(), training["rating"].to_numpy(float)
    model = myfm.MyFMRegressor(rank=int(rank))
    groups = [block.shape[1] for block in blocks]
    model.fit(features[:size], rating, n_iter=200, n_kept_samples=195, group_shapes=groups)
    errors = model.predict(features[size:]).clip(rating.min(), rating.max()) - test["rating"]
    print(f"\n{np.sqrt((errors**2).mean())} {time.perf_counter() - start}")


if __name__ == "__main__":
    main(*sys.argv[1:])
