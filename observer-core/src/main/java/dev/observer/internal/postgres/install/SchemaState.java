package dev.observer.internal.postgres.install;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.state.Migrator;
import java.sql.SQLException;

/**
 * What the catalog says of the schema that has our name. Any role can find that out.
 *
 * @param occupied whether it has any relation
 * @param usable whether the present role has been let in
 * @param format that of the last script that has run
 * @param revision that of the functions
 */
record SchemaState(boolean exists, boolean installed, boolean occupied, boolean usable, int format, int revision) {

    private static final String QUERY = """
            SELECT EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = 'number_commits'),
                   EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid),
                   has_schema_privilege(n.oid, 'USAGE') AND EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid
                       AND proname = 'number_commits' AND has_function_privilege(oid, 'EXECUTE')),
                   %s, %s
            FROM pg_namespace n WHERE nspname = ?""";

    static SchemaState read(Queries queries, String prefix) throws SQLException {
        Scripts scripts = new Scripts(prefix);
        return queries
                .query(
                        QUERY.formatted(scripts.installed("format"), scripts.installed("revision")),
                        row -> new SchemaState(
                                true,
                                row.getBoolean(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                row.getInt(4),
                                row.getInt(5)),
                        prefix)
                .stream()
                .findFirst()
                .orElse(new SchemaState(false, false, false, false, 0, 0));
    }

    /** Later functions stay, so that an instance which is being replaced does not undo a fix. */
    boolean isScripted() {
        return installed && format >= Migrator.FORMAT && revision >= Scripts.REVISION;
    }
}
