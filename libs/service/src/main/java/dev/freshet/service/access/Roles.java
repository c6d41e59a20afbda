package dev.freshet.service.access;

import java.util.Set;

/** The role names that endpoints use in {@code @RolesAllowed}. */
public final class Roles {
    public static final String READER = "reader";
    public static final String FEEDER = "feeder";

    /** Implies the other roles. */
    public static final String ADMIN = "admin";

    /** Held by every member of a group. An endpoint that allows it must enforce the tables' grants. */
    public static final String GROUP_MEMBER = "group-member";

    /** The roles that settings and OIDC claims can assign. */
    static final Set<String> ASSIGNABLE = Set.of(READER, FEEDER, ADMIN);

    private Roles() {}
}
