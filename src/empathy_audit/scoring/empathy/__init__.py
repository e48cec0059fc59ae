"""EPITOME's three mechanisms (Sharma et al. 2020), scored sentence by sentence."""
