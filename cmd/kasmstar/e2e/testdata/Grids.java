import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.*;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;
import javax.swing.tree.DefaultMutableTreeNode;

/** Grids LOG ROWS: grids.py for Swing. */
public class Grids {
    static Path logFile;

    static void log(String line) {
        try {
            Files.writeString(logFile, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    static DefaultMutableTreeNode node(String name, DefaultMutableTreeNode... children) {
        DefaultMutableTreeNode node = new DefaultMutableTreeNode(name);
        for (DefaultMutableTreeNode child : children) node.add(child);
        return node;
    }

    static void show(int rows) {
        DefaultTableModel model = new DefaultTableModel(new String[] {"Fruit", "Stock", "Code"}, 0) {
            public boolean isCellEditable(int row, int column) { return column < 2; }
        };
        DefaultMutableTreeNode many = node("many");
        for (int i = 1; i <= rows; i++) {
            model.addRow(new String[] {"fruit " + i, "" + i * 10, "c" + i});
            many.add(node("file " + (i - 1)));
        }
        model.addTableModelListener(event -> {
            int row = event.getFirstRow(), column = event.getColumn();
            log("edit " + (row + 1) + " " + column + " " + model.getValueAt(row, column));
        });
        JTable table = new JTable(model);
        JTree tree = new JTree(node("", node("src", node("docs", node("notes")), node("notes")), many,
            node("docs", node("src", node("docs"), node("main")), node("notes"))));
        tree.setRootVisible(false);
        tree.addTreeSelectionListener(event -> {
            String[] names = java.util.Arrays.stream(event.getPath().getPath()).map(Object::toString).toArray(String[]::new);
            log("select " + String.join("/", names));
        });
        table.getAccessibleContext().setAccessibleName("Stock list");
        tree.getAccessibleContext().setAccessibleName("Files");
        JFrame frame = new JFrame("Grids");
        frame.setLayout(new java.awt.GridLayout(1, 2));
        frame.add(new JScrollPane(table));
        frame.add(new JScrollPane(tree));
        frame.setSize(800, 300);
        frame.setVisible(true);
    }

    public static void main(String[] args) {
        logFile = Path.of(args[0]);
        SwingUtilities.invokeLater(() -> show(Integer.parseInt(args[1])));
    }
}
