"""Writing rules files, and converting those of earlier versions."""
