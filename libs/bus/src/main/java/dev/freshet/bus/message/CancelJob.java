package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A scheduler has cancelled a job. */
public record CancelJob(@JsonProperty("jobId") String jobId) implements JobMessage {}
