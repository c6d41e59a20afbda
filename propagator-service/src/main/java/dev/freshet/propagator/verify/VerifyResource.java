package dev.freshet.propagator.verify;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import org.eclipse.microprofile.openapi.annotations.Operation;

@Path("/v1/tables/{table}/verify")
public class VerifyResource {
    private final TableVerifier verifier;

    VerifyResource(TableVerifier verifier) {
        this.verifier = verifier;
    }

    @POST
    @RolesAllowed("admin")
    @Operation(summary = "Compares a table with a computation from scratch")
    public VerificationResult verify(@PathParam("table") String table) {
        return verifier.verify(table);
    }
}
