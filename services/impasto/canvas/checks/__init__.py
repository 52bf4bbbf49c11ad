"""What is wrong with a drawing: for check_layout, and for the warnings in a write's reply."""
