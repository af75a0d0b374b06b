"""The parts that figures are made of: boxes, vectors, bars, arrows and axes."""
