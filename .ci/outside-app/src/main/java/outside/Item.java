package outside;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** An entity with no setters, whose names are not those of its table and its key. */
@Entity
@Table(name = "t")
public class Item {
    @Id
    @Column(name = "id")
    private Long number;

    private String updatedAt;

    protected Item() {}

    @Override
    public String toString() {
        return number + " " + updatedAt;
    }
}
