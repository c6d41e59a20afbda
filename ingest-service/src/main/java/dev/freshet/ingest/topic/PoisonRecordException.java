package dev.freshet.ingest.topic;

/** A record that can never be decoded. It becomes a reject, with this message as its reason. */
final class PoisonRecordException extends Exception {
    private static final long serialVersionUID = 1L;

    PoisonRecordException(String reason) {
        super(reason, null, false, false);
    }
}
