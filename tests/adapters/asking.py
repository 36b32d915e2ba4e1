import numpy as np
import pandas as pd


def ask(adapter, names, **columns):
    """A freshly loaded adapter's predictions for these given names."""
    adapter.load()
    return adapter.predict(pd.DataFrame({"given_name": pd.array(names, "str"), **columns}))


def shares(predictions):
    return np.array([prediction.p_female for prediction in predictions], float)
