package dev.observer.internal.postgres.install;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.state.Migration;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.state.OwnSchema;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Installs or upgrades our schema in one transaction, as whoever the connection is. */
public final class PostgresMigration implements Migration {

    private final Queries queries;
    private final PostgresSchema schema;
    private final Scripts scripts;
    private final String application;
    /** What {@link #exclusively} found, which decides between installing and upgrading. */
    private @Nullable SchemaState found;

    /** {@code application} is the role that a new schema lets in. */
    public PostgresMigration(Queries queries, String prefix, String application) {
        this.queries = queries;
        this.schema = new PostgresSchema(prefix);
        this.scripts = new Scripts(prefix);
        this.application = application;
    }

    @Override
    public String subject() {
        return "Schema \"" + schema.prefix() + "\"";
    }

    @Override
    public OwnSchema schema() {
        return schema;
    }

    @Override
    public Connection connection() {
        return queries.connection();
    }

    @Override
    public Stored stored() throws SQLException {
        return stored(SchemaState.read(queries, schema.prefix()));
    }

    private Stored stored(SchemaState state) throws SQLException {
        if (!state.installed()) {
            return new Stored(0, false);
        }
        // A dump of the schema alone has no rows to convert.
        int format =
                queries.one("SELECT coalesce(max(format), ?) FROM @schema@.meta", row -> row.getInt(1), state.format());
        return new Stored(state.format() > Migrator.FORMAT ? state.format() : format, state.isScripted());
    }

    /** The scripts lock for themselves, since a DBA may run them. Of several that create the schema, one wins. */
    @Override
    public <T> T exclusively(SqlFunction<Stored, T> work) throws SQLException {
        return queries.inTransaction(connection -> {
            SchemaState state = SchemaState.read(queries, schema.prefix());
            found = state;
            if (state.isScripted()) {
                queries.query("SELECT @schema@.begin_conversion()", row -> true);
            }
            return work.apply(stored(state));
        });
    }

    @Override
    public void runScripts() throws SQLException {
        SchemaState state = requireNonNull(found);
        for (String part : state.installed() ? scripts.upgrade() : scripts.install(state.exists())) {
            queries.query(part, row -> true);
        }
        if (!state.installed()) {
            queries.query(scripts.grant(application, true), row -> true);
        }
    }

    @Override
    public void writeFormat() throws SQLException {
        queries.query("SELECT @schema@.finish_conversion()", row -> true);
    }

    @Override
    public boolean mayPass(SQLException failure) {
        return Queries.isState(failure, "55P03", "40", "XX000", "23505", "42P06", "42P07", "42710");
    }
}
