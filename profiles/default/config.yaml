# These override any --profile key by key, so cores, executor and resources stay out of this file.
rerun-incomplete: true
