"""Turning a trained network into a graph for ONNX Runtime."""
