"""Deciding which labels fit."""
