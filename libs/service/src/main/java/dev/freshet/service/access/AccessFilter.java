package dev.freshet.service.access;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.http.ProblemMapper;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.quarkus.vertx.http.runtime.security.SecurityHandlerPriorities;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Responds to failed authentication and authorization with a problem, and protects the routes below {@code /q/}. */
@Singleton
public final class AccessFilter {
    /** After authentication. A filter with a lower priority sees no request with an invalid token. */
    public static final int PRIORITY = SecurityHandlerPriorities.AUTHENTICATION - 10;

    /** Returns the request's user, or throws {@code unauthenticated}. */
    public static User requireUser(RoutingContext request) {
        if (request.user() instanceof QuarkusHttpUser user
                && !user.getSecurityIdentity().isAnonymous()) {
            return User.from(user.getSecurityIdentity());
        }
        throw createMissingTokenError();
    }

    void install(@Observes Filters filters) {
        filters.register(AccessFilter::filterRequest, PRIORITY);
    }

    @ServerExceptionMapper({
        io.quarkus.security.UnauthorizedException.class,
        io.quarkus.security.ForbiddenException.class
    })
    Response mapDenial(SecurityException denial, ResourceInfo endpoint, RoutingContext request) {
        RolesAllowed allowed = Optional.ofNullable(endpoint.getResourceMethod().getAnnotation(RolesAllowed.class))
                .orElseGet(() -> endpoint.getResourceClass().getAnnotation(RolesAllowed.class));
        FreshetException error = denial instanceof io.quarkus.security.UnauthorizedException
                ? createMissingTokenError()
                : createMissingRoleError(allowed.value());
        return ProblemMapper.of(error).applyFormat(request).toResponse();
    }

    private static void filterRequest(RoutingContext request) {
        String path = request.normalizedPath();
        // Probes have no token, and use any address of the process.
        boolean isProbe = path.equals("/q/health") || path.startsWith("/q/health/");
        Throwable failure = request.get(BearerAuthenticationMechanism.FAILURE_KEY);
        if (failure != null && !isProbe) {
            ProblemMapper.of(failure).send(request);
            return;
        }
        try {
            if (path.startsWith("/q/") && !isProbe && !requireUser(request).hasRole(Roles.READER)) {
                throw createMissingRoleError(Roles.READER);
            }
        } catch (FreshetException e) {
            ProblemMapper.of(e).send(request);
            return;
        }
        request.next();
    }

    private static FreshetException createMissingTokenError() {
        return new FreshetException(
                ErrorCode.UNAUTHENTICATED, "This server needs a token: send the header 'Authorization: Bearer TOKEN'.");
    }

    private static FreshetException createMissingRoleError(String... roles) {
        return new FreshetException(
                ErrorCode.FORBIDDEN, "This request needs the role " + String.join(" or ", roles) + ".");
    }
}
