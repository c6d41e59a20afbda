package dev.freshet.query.dialect;

/** The PostgreSQL types that results and parameters can have. */
public enum PostgresType {
    BOOL(16, 1000, 1, 'B', "boolean", "BOOLEAN"),
    INT2(21, 1005, 2, 'N', "smallint", "SMALLINT"),
    INT4(23, 1007, 4, 'N', "integer", "INTEGER"),
    INT8(20, 1016, 8, 'N', "bigint", "BIGINT"),
    FLOAT4(700, 1021, 4, 'N', "real", "FLOAT"),
    FLOAT8(701, 1022, 8, 'N', "double precision", "DOUBLE"),
    NUMERIC(1700, 1231, -1, 'N', "numeric", "DECIMAL(38,12)"),
    TEXT(25, 1009, -1, 'S', "text", "VARCHAR"),
    BYTEA(17, 1001, -1, 'U', "bytea", "BLOB"),
    DATE(1082, 1182, 4, 'D', "date", "DATE"),
    TIME(1083, 1183, 8, 'D', "time without time zone", "TIME"),
    TIMETZ(1266, 1270, 12, 'D', "time with time zone", "TIME WITH TIME ZONE"),
    TIMESTAMP(1114, 1115, 8, 'D', "timestamp without time zone", "TIMESTAMP"),
    TIMESTAMPTZ(1184, 1185, 8, 'D', "timestamp with time zone", "TIMESTAMP WITH TIME ZONE"),
    INTERVAL(1186, 1187, 16, 'T', "interval", "INTERVAL"),
    UUID(2950, 2951, 16, 'U', "uuid", "UUID"),
    JSON(114, 199, -1, 'U', "json", "JSON"),
    // No result has the following types; clients declare them for parameters.
    VARCHAR(1043, 1015, -1, 'S', "character varying", "VARCHAR"),
    BPCHAR(1042, 1014, -1, 'S', "character", "VARCHAR"),
    NAME(19, 1003, 64, 'S', "name", "VARCHAR"),
    OID(26, 1028, 4, 'N', "oid", "BIGINT");

    private final int oid;
    private final int arrayOid;
    private final int length;
    private final char category;
    private final String sqlName;
    private final String engineType;

    PostgresType(int oid, int arrayOid, int length, char category, String sqlName, String engineType) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.length = length;
        this.category = category;
        this.sqlName = sqlName;
        this.engineType = engineType;
    }

    public int getOid() {
        return oid;
    }

    public int getArrayOid() {
        return arrayOid;
    }

    /** The size of a value in bytes, or -1 if it varies. */
    public int getLength() {
        return length;
    }

    char getCategory() {
        return category;
    }

    public String getSqlName() {
        return sqlName;
    }

    public String getEngineType() {
        return engineType;
    }
}
