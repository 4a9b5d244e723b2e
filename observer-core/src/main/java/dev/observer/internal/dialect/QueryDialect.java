package dev.observer.internal.dialect;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** What a live query needs of one kind of database. */
public interface QueryDialect {
    Set<Syntax> syntax();

    /** What decides, on this connection, which tables a bare name means. */
    String scope(Connection connection) throws SQLException;

    /** Runs work that can only read, in a scope, on a connection that has no transaction. */
    <T> T read(Connection connection, String scope, SqlCall<T> work) throws SQLException;

    /**
     * Within {@link #read}, after the query has run: the tables that it reads, through views too.
     *
     * @throws InvalidDataAccessApiUsageException if it reads something whose changes cannot be seen
     */
    Set<TableName> tablesRead(Connection connection, String sql) throws SQLException;

    static InvalidDataAccessApiUsageException unobservable(String relation, String why) {
        return new InvalidDataAccessApiUsageException("A live query reads " + relation + ", which is " + why
                + ", so its result could change unnoticed. Read ordinary, observable tables only.");
    }
}
