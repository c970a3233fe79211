"""The training job: Lightning parts, hardware, logging and the run folder."""
