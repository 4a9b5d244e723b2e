package outside;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Converter;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;

/** An entity that only Hibernate's mapping reads rightly, since nothing on it names its converter. */
@Entity
@Table(name = "t")
public class Purchase {
    enum Status {
        NEW,
        PAID
    }

    @Converter(autoApply = true)
    public static class StatusCodes implements AttributeConverter<Status, Integer> {
        @Override
        public Integer convertToDatabaseColumn(Status status) {
            return status == null ? null : status.ordinal() + 1;
        }

        @Override
        public Status convertToEntityAttribute(Integer code) {
            return code == null ? null : Status.values()[code - 1];
        }
    }

    @Embeddable
    public record Size(Integer width, Integer height) {}

    @Id
    private Long id;

    private Status status;
    private Size size;

    @ManyToOne
    private Item item;

    protected Purchase() {}

    @Override
    public String toString() {
        return id + " " + status + " " + size + " of " + item;
    }
}
