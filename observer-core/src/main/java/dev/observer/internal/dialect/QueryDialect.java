package dev.observer.internal.dialect;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** What a live query needs of one kind of database. */
public interface QueryDialect {
    Set<Syntax> syntax();

    /**
     * What a query reads.
     *
     * @param definitions the text of the views, functions and policies by which it does, as far as that is known
     */
    record Reads(Set<TableName> tables, String definitions) {}

    /** The settings of this connection on which the query's result may depend, such as those that say what a bare name means. */
    Map<String, @Nullable Object> scope(Connection connection, String sql) throws SQLException;

    /** Runs work that can only read, in a scope, on a connection that has no transaction. */
    <T> T read(Connection connection, Map<String, @Nullable Object> scope, SqlCall<T> work) throws SQLException;

    /** Within {@link #read}: a text that changes when anyone makes, alters or drops a view or the like. */
    String definitionsVersion(Connection connection) throws SQLException;

    /**
     * Within {@link #read}, after the query has run: what it reads, through views too.
     *
     * @throws InvalidDataAccessApiUsageException if it reads something whose changes cannot be seen
     */
    Reads reads(Connection connection, String sql) throws SQLException;

    static InvalidDataAccessApiUsageException unobservable(String relation, String why) {
        return new InvalidDataAccessApiUsageException("A live query reads " + relation + ", which is " + why
                + ", so its result could change unnoticed. Read ordinary, observable tables only.");
    }
}
