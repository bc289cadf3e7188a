"""Settings that every test shares."""

from hypothesis import HealthCheck, settings

# Seeded, and without a deadline because a kernel's first call compiles it.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
