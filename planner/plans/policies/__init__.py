"""What a plan is made of: explicit steps, or rules with their certificate."""
