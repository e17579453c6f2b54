"""The test expressions of the two threads on expressions, each with its right, reduced result."""

DIVISIBILITY = {
    "(-((d0 floordiv s0) * s0) + s0 * s0) mod s0": "0",
    "(-((d0 floordiv s0) * s0) + (2 * s0) mod (3 * s0)) floordiv s0": "2 - d0 floordiv s0",
    "(-((d0 floordiv s0) * s0) + s0 * 42) ceildiv s0": "42 - d0 floordiv s0",
    "s0 mod (2 * s0 - s0)": "0",
    "0 floordiv s0": "0",  # Added during the review.
}
# The thread expects 47 of this one. It is no constant, and no division by s0 can be cancelled.
FORTY_SEVEN = "(((s0 * 2) ceildiv 4) * 5 + s0 * 42) ceildiv s0"

FLATTENING = {
    "-(d1 * s0 - (s0 - s1) mod s2) + s3 + (d0 * s1 + d1 * s0)": "d0 * s1 + (s0 - s1) mod s2 + s3",
    "d0 mod (s0 - s1 * s2 + s3 - s0)": "d0 mod (s3 - s1 * s2)",
    "d0 + (d0 + s0) mod s2 + s0 * s1 - (d0 + s0) mod s2 - (d0 - s0) mod s2": (
        "d0 - (d0 - s0) mod s2 + s0 * s1"
    ),
    "d0 floordiv (s0 - s1 * s2 + s3 - s0)": "d0 floordiv (s3 - s1 * s2)",
    "-(d0 * s1 - (s0 - s1) floordiv s2) + s3 + (d0 * s1 + s0)": "s0 + (s0 - s1) floordiv s2 + s3",
    "d0 ceildiv (s0 - s1 * s2 + s3 - s0)": "d0 ceildiv (s3 - s1 * s2)",
    "-(s0 - (s0 - s1) * s2) + s3 + (d0 + s0)": "d0 + (s0 - s1) * s2 + s3",
    "d0 + d1 * s1 + d1 + d0 * s0 + d1 * s0 + d2 * s1 + d2": (
        "d0 + d0 * s0 + d1 + d1 * s0 + d1 * s1 + d2 + d2 * s1"
    ),
}
