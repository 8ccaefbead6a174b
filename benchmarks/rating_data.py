"""Generated ratings in which context matters in a known way, or not at all."""

import numpy as np
import pandas as pd

CONTEXT = {"when": ["day"], "who": ["company"], "where": ["weather"]}
GENRES = ["comedy", "drama", "horror", "family"]


def generated(
    size: int, users: int, items: int, effect: str = "none", seed: int = 1
) -> pd.DataFrame:
    """With the effect "genre", horror loses a star with the family. With "taste", company shifts
    every user's tastes. Day and weather never matter."""
    rng = np.random.default_rng(seed)
    user, item = rng.integers(users, size=size), (rng.random(size) ** 1.5 * items).astype(int)
    company, genre = rng.integers(3, size=size), item % len(GENRES)
    tastes, qualities = rng.normal(0, 0.5, (users, 4))[user], rng.normal(0, 0.5, (items, 4))[item]
    tastes += rng.normal(0, 0.5, (3, 4))[company] * (effect == "taste")
    stars = 3.4 + rng.normal(0, 0.35, users)[user] + rng.normal(0, 0.35, items)[item]
    stars += (tastes * qualities).sum(1) - ((genre == 2) & (company == 2)) * (effect == "genre")
    return pd.DataFrame(
        {
            "subscriber": np.char.add("u", user.astype(str)),
            "item": np.char.add("i", item.astype(str)),
            "rating": rng.normal(stars, 0.5).round().clip(1, 5),
            "genre": np.array(GENRES)[genre],
            "company": np.array(["alone", "partner", "family"])[company],
            "day": rng.choice(["workday", "holiday"], size),
            "weather": rng.choice(["sun", "rain", "snow", "fog", "wind"], size),
        }
    )
