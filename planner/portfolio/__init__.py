"""What runs for a problem and a criterion, and how its solvers take turns."""
