"""Session configs for the treatments of two papers."""

from typing import Any

_REWARDS = (32, 40, 48)

# The exchange rate falls as supergames get longer, so that each cell pays about the same.
_RATES = {0.5: 0.018, 0.75: 0.008, 0.9: 0.003, 0.95: 0.0015}


def _cell(paper: str, title: str, delta: float, reward: int, **keys: Any) -> dict[str, Any]:
    return {
        "name": f"{paper}_d{delta * 100:.0f}_r{reward}",
        "display_name": f"{title}: δ = {delta}, R = {reward}",
        "delta": delta,
        "reward": float(reward),
        **keys,
    }


def presets() -> list[dict[str, Any]]:
    """The twelve cells of Kasberger et al. (2023) and the six of Dal Bó and Fréchette (2011)."""
    kasberger = [
        _cell("kasberger", "Kasberger et al.", delta, reward, real_world_currency_per_point=rate)
        for delta, rate in _RATES.items()
        for reward in _REWARDS
    ]
    dal_bo = [
        _cell(
            "df2011",
            "Dal Bó and Fréchette",
            delta,
            reward,
            matching_group_size=0,
            supergames=80,
            time_limit_minutes=50.0,
            real_world_currency_per_point=0.004,
            num_demo_participants=12,
        )
        for delta in (0.5, 0.75)
        for reward in _REWARDS
    ]
    return kasberger + dal_bo
