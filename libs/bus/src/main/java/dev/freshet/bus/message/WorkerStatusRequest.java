package dev.freshet.bus.message;

/** Requests a {@link WorkerStatus} from every propagator. */
public record WorkerStatusRequest() implements JobMessage {}
