package dev.freshet.query.worker;

import com.google.common.base.Ascii;
import dev.freshet.engine.EngineException;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The frames on a worker's standard input and output: a type byte, a length and a payload. Requests use Java
 * serialization, because both ends run the same build. Responses do not, because a worker runs users' SQL.
 */
final class WorkerProtocol {
    static final int REQUEST = 'Q';
    static final int CANCEL = 'X';
    static final int READY = 'R';
    static final int DATA = 'D';
    static final int END = 'Z';
    static final int FAILURE = 'E';

    /** The worker's calls to a streamed scan, and their responses. Each payload begins with the id of the call. */
    static final int OPEN_SPLIT = 'O';

    static final int CLOSE_SPLIT = 'C';
    static final int SPLIT_OPENED = 'S';
    static final int SPLIT_FAILED = 'F';

    static final byte[] EMPTY = {};
    private static final int MAX_MESSAGE_LENGTH = 16_000;

    private WorkerProtocol() {}

    static void writeFrame(DataOutputStream out, int type, byte[] payload) throws IOException {
        synchronized (out) {
            out.write(type);
            out.writeInt(payload.length);
            out.write(payload);
            out.flush();
        }
    }

    static byte[] prependCallId(int callId, byte[] body) {
        return ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(callId)
                .put(body)
                .array();
    }

    static byte[] readPayload(DataInputStream in) throws IOException {
        byte[] payload = new byte[in.readInt()];
        in.readFully(payload);
        return payload;
    }

    static byte[] encodeRequest(WorkerRequest request, List<RemoteScans.ScanDescription> scans, long memoryBytes)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeLong(memoryBytes);
            out.writeObject(scans.toArray(RemoteScans.ScanDescription[]::new));
            out.writeObject(request);
        }
        return bytes.toByteArray();
    }

    static byte[] encodeFailure(FreshetException failure) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeUTF(failure.code().name());
        out.writeUTF(Ascii.truncate(failure.getMessage(), MAX_MESSAGE_LENGTH, "..."));
        out.writeInt(
                failure instanceof EngineException engine ? engine.getOffset().orElse(-1) : -1);
        out.writeBoolean(failure instanceof EngineException engine && engine.mayIndicateCorruption());
        return bytes.toByteArray();
    }

    static WorkerFailure decodeFailure(byte[] payload) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(payload));
        return new WorkerFailure(ErrorCode.valueOf(in.readUTF()), in.readUTF(), in.readInt(), in.readBoolean());
    }
}
