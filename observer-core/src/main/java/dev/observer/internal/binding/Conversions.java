package dev.observer.internal.binding;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.Assert;

/** Converts a column's value to the type that a caller asks for. */
final class Conversions {

    private Conversions() {}

    /**
     * Asks {@code custom} first. That is given the stored value as whichever type it asks for, and returns the value
     * as it is stored if it has nothing to say.
     */
    @SuppressWarnings("ReferenceEquality")
    static @Nullable Object convert(
            String column,
            @Nullable Object value,
            TypeDescriptor type,
            @Nullable TimeReader timeReader,
            Conversion custom) {
        if (type.getType() == Optional.class) {
            ResolvableType content = type.getResolvableType().getGeneric(0);
            TypeDescriptor within = new TypeDescriptor(content, content.toClass(), type.getAnnotations());
            return Optional.ofNullable(convert(column, value, within, timeReader, custom));
        }
        if (value == null) {
            return convert(column, null, type, timeReader);
        }
        if (value instanceof BytesWithText both) {
            return convertBytes(column, both, type, custom);
        }
        Object converted;
        try {
            converted = custom.apply(
                    stored -> requireNonNull(convert(column, value, TypeDescriptor.valueOf(stored), timeReader)), type);
        } catch (RuntimeException failure) {
            // The cause stays out, since it may quote the value.
            throw new IllegalArgumentException("Column \"" + column + "\" could not be converted to " + type.getName()
                    + " (" + failure.getClass().getName()
                    + "). Correct the type or its converter, or take the column as it is stored.");
        }
        if (converted != value && converted != null) {
            return converted;
        }
        ValueClass valueClass = ValueClass.of(type.getType());
        if (valueClass != null && converted != null) {
            TypeDescriptor wrapped = new TypeDescriptor(ResolvableType.forType(valueClass.wrappedType()), null, null);
            return wrap(column, convert(column, value, wrapped, timeReader, custom), valueClass, type);
        }
        TypeDescriptor element = type.isCollection() || type.isArray() ? type.getElementTypeDescriptor() : null;
        if (converted instanceof List<?> items && element != null) {
            converted = items.stream()
                    .map(item -> convert(column, item, element, timeReader, custom))
                    .collect(Collectors.toCollection(ArrayList::new));
        }
        return convert(column, converted, type, timeReader);
    }

    private static Object wrap(String column, @Nullable Object value, ValueClass valueClass, TypeDescriptor type) {
        try {
            return valueClass.wrap(value);
        } catch (RuntimeException refused) {
            // The cause stays out, since it may quote the value.
            throw new IllegalArgumentException("Column \"" + column + "\" holds a value that " + type.getName()
                    + " refuses (" + refused.getClass().getName() + "). Take the column as it is stored.");
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static @Nullable Object convertBytes(
            String column, BytesWithText value, TypeDescriptor type, Conversion custom) {
        byte[] bytes = value.bytes();
        return convert(column, bytes, type, null, (stored, wanted) -> {
            Object converted =
                    custom.apply(asked -> asked == String.class ? value.text() : stored.apply(asked), wanted);
            return converted == bytes && wanted.getType() == String.class ? value.text() : converted;
        });
    }

    private static @Nullable Object convert(
            String column, @Nullable Object value, TypeDescriptor type, @Nullable TimeReader timeReader) {
        if (value == null) {
            if (type.isPrimitive()) {
                throw new IllegalArgumentException("Column \"" + column + "\" is null, which does not fit "
                        + type.getName() + ". Ask for " + type.getObjectType().getSimpleName() + " instead.");
            }
            return null;
        }
        try {
            Class<?> wanted = type.getObjectType();
            return TimeConversions.supports(wanted)
                    ? TimeConversions.convert(column, value, wanted, timeReader)
                    : convert(value, type);
        } catch (ConversionException | DateTimeException | ArithmeticException | IllegalArgumentException failure) {
            // The cause stays out: its message quotes the value, and a listener's exception ends up in the log.
            throw new IllegalArgumentException(
                    "Column \"" + column + "\" holds a " + value.getClass().getSimpleName() + " that does not fit "
                            + type.getName() + ". Read it with get(column) and convert it yourself.");
        }
    }

    private static @Nullable Object convert(Object value, TypeDescriptor type) {
        Class<?> wanted = type.getObjectType();
        if (wanted.isInstance(value) && !type.isCollection()) {
            return value;
        }
        if (value instanceof Number number) {
            if (wanted == Integer.class && value instanceof Long whole) {
                return Math.toIntExact(whole);
            }
            if (wanted == Boolean.class) {
                return number.doubleValue() != 0;
            }
            if (isWhole(wanted) && !isWhole(number.getClass())) {
                return bySpring(new BigDecimal(number.toString()).toBigIntegerExact(), type);
            }
            if (wanted.isEnum()) {
                return byOrdinal(wanted.getEnumConstants(), new BigDecimal(number.toString()).intValueExact());
            }
        }
        if (value instanceof byte[] bytes) {
            if (wanted == String.class) {
                return new String(bytes, StandardCharsets.UTF_8);
            }
            if (wanted == UUID.class && bytes.length == 16) {
                ByteBuffer buffer = ByteBuffer.wrap(bytes);
                return new UUID(buffer.getLong(), buffer.getLong());
            }
        }
        return value instanceof Temporal && wanted == String.class ? value.toString() : bySpring(value, type);
    }

    private static Object byOrdinal(Object[] constants, int ordinal) {
        Assert.isTrue(ordinal >= 0 && ordinal < constants.length, "no such ordinal");
        return constants[ordinal];
    }

    private static boolean isWhole(Class<?> type) {
        return type == Long.class
                || type == Integer.class
                || type == Short.class
                || type == Byte.class
                || type == BigInteger.class;
    }

    private static @Nullable Object bySpring(Object value, TypeDescriptor type) {
        return DefaultConversionService.getSharedInstance().convert(value, TypeDescriptor.forObject(value), type);
    }
}
