"""What a job reports while it runs, to the terminal and to loggers."""
