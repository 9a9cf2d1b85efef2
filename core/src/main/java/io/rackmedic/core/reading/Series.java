package io.rackmedic.core.reading;

import java.util.Map;

/** One time series of a node. The collector adds the {@code node} label. */
public record Series(String metric, Map<String, String> labels) {}
