package dev.freshet.query.postgres;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StartupHandlerTest {
    @Test
    void requestsATokenOnlyOverTlsOrLoopback() {
        StartupHandler.requireConfidentialTransport(true, "192.0.2.1");
        StartupHandler.requireConfidentialTransport(false, "127.0.0.1");
        StartupHandler.requireConfidentialTransport(false, "0:0:0:0:0:0:0:1");

        assertThatThrownBy(() -> StartupHandler.requireConfidentialTransport(false, "192.0.2.1"))
                .hasMessageContaining("without TLS");
    }
}
