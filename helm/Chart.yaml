apiVersion: v2
name: freshet
description: A streaming warehouse that keeps a graph of SQL tables over landing files fresh and exact.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
