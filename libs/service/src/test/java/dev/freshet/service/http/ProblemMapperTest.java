package dev.freshet.service.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class ProblemMapperTest {
    @Test
    void hidesMessageOfUnexpectedException() {
        try (Response response = ProblemMapper.of(new IllegalArgumentException("/srv/store/secret"))
                .toResponse()) {
            assertThat(response.getStatus()).isEqualTo(500);
            assertThat(response.getEntity().toString()).contains("\"internal\"").doesNotContain("secret");
        }
    }

    @Test
    void unwrapsErrorCodeAndSetsRetryAfter() {
        Throwable wrapped = new CompletionException(new FreshetException(ErrorCode.TOO_MANY_REQUESTS, "It is full."));

        try (Response response = ProblemMapper.of(wrapped).toResponse()) {
            assertThat(response.getStatus()).isEqualTo(429);
            assertThat(response.getHeaderString("Retry-After")).isEqualTo("1");
            assertThat(response.getEntity().toString()).contains("It is full.");
        }
    }
}
