package dev.observer.internal.sqlite.driver;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Stands on one row of several. Columns count from 0. */
public interface RowCursor {

    /** False after the last row. */
    boolean next() throws SQLException;

    /** For a column that holds only integers. */
    long integer(int column) throws SQLException;

    /** For a column that holds only numbers. */
    double real(int column) throws SQLException;

    /** By its storage class, as {@link RawConnection#value} gives it. */
    @Nullable
    Object value(int column) throws SQLException;

    /** The bytes of the row's text and blobs, which is known without reading them. */
    long size() throws SQLException;

    /** For a statement that stands on a row, and selects its {@link RowSize} in the given column. */
    static RowCursor of(RawConnection sql, long statement, int sizeColumn) {
        return new RowCursor() {
            @Override
            public boolean next() throws SQLException {
                return sql.step(statement);
            }

            @Override
            public long integer(int column) throws SQLException {
                return sql.db().column_long(statement, column);
            }

            @Override
            public double real(int column) throws SQLException {
                return sql.db().column_double(statement, column);
            }

            @Override
            public @Nullable Object value(int column) throws SQLException {
                return sql.value(statement, column);
            }

            @Override
            public long size() throws SQLException {
                return integer(sizeColumn);
            }
        };
    }
}
