package dev.dvt.federation.connector;

/** The record that a publish leaves on the target, by which a retry or a rival run knows what stands there. */
public record Publication(String run, long extractedAt, long rows) {}
