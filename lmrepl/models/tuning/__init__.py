"""Fine-tuning a pretrained transformer. Read `tune` first."""
