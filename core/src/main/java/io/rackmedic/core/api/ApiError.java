package io.rackmedic.core.api;

/** The body of every answer that is not a success. */
public record ApiError(String error) {}
