import java.awt.*;
import java.util.stream.IntStream;
import javax.swing.*;
import javax.swing.tree.*;

/** The Swing widgets that Shop lacks. It builds its window in the main thread, as many apps do, and prints what it receives. */
public class Stock {
    static int added;

    public static void main(String[] args) {
        JFrame frame = new JFrame("Stock");
        frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);

        JTable table = new JTable(IntStream.range(0, 400).mapToObj(i -> new Object[] {"Part " + i, i}).toArray(Object[][]::new),
            new String[] {"Part", "Count"});
        table.getSelectionModel().addListSelectionListener(e -> { if (!e.getValueIsAdjusting()) say("row " + table.getSelectedRow()); });
        JList<String> list = new JList<>(IntStream.range(0, 300).mapToObj(i -> "Town " + i).toArray(String[]::new));
        list.addListSelectionListener(e -> { if (!e.getValueIsAdjusting()) say(list.getSelectedValue()); });
        DefaultMutableTreeNode root = new DefaultMutableTreeNode("All"), tools = new DefaultMutableTreeNode("Tools");
        root.add(tools);
        IntStream.range(0, 40).forEach(i -> tools.add(new DefaultMutableTreeNode("Tool " + i)));
        JTree tree = new JTree(root);
        tree.addTreeSelectionListener(e -> say("" + e.getPath()));

        JComboBox<String> year = new JComboBox<>(IntStream.range(2000, 2040).mapToObj(i -> "" + i).toArray(String[]::new));
        year.addActionListener(e -> say("year " + year.getSelectedItem()));
        JComboBox<String> unit = new JComboBox<>(new String[] {"kg", "lb"});
        unit.setEditable(true);
        JSlider level = new JSlider(0, 500, 400);
        JPanel form = new JPanel();
        for (JComponent field : new JComponent[] {year, unit, level}) {
            JLabel label = new JLabel(field == year ? "Year" : field == unit ? "Unit" : "Level");
            label.setLabelFor(field);
            form.add(label);
            form.add(field);
        }
        form.add(button("<html>Show <b>all</b> &amp; more", () -> say(unit.getEditor().getItem() + " " + level.getValue())));
        JLabel status = new JLabel("Idle");
        form.add(status);
        form.add(button("Slow", () -> { pause(700); status.setText("Done"); }));
        form.add(button("Add", () -> status.setText("Added " + ++added)));
        form.add(button("Hang", () -> pause(600_000)));
        form.add(button("Fail", () -> JOptionPane.showMessageDialog(frame, "The disk is full", "Error", JOptionPane.ERROR_MESSAGE)));

        JDesktopPane desk = new JDesktopPane();
        for (String name : new String[] {"Back", "Front"}) {
            JInternalFrame inner = new JInternalFrame(name + " frame");
            inner.add(name.equals("Back") ? button(name, () -> say(name)) : new JPanel());
            inner.setBounds(10, 10, 200, 100);
            desk.add(inner);
            inner.setVisible(true);
        }

        JTabbedPane tabs = new JTabbedPane();
        tabs.add("Form", form);
        tabs.add("Parts", new JScrollPane(table));
        tabs.add("Towns", new JScrollPane(list));
        tabs.add("Kinds", new JScrollPane(tree));
        tabs.add("Desk", desk);
        frame.add(tabs);

        JMenu view = new JMenu("View"), zoom = new JMenu("Zoom");
        IntStream.range(0, 15).forEach(i -> view.add("Pane " + i)); // too tall for the window, so it gets a window of its own
        view.addSeparator();
        view.add(zoom);
        zoom.add("In").addActionListener(e -> say("zoom in"));
        zoom.add(new JCheckBoxMenuItem("Fit")).addActionListener(e -> say("fit"));
        frame.setJMenuBar(new JMenuBar());
        frame.getJMenuBar().add(view);
        frame.setBounds(100, 100, 420, 260);
        frame.setVisible(true);
        Timer collector = new Timer(400, e -> System.gc()); // discards the objects that stand for cells and items
        tabs.addChangeListener(e -> collector.start());
    }

    static JButton button(String text, Runnable then) {
        JButton button = new JButton(text);
        button.addActionListener(e -> then.run());
        return button;
    }

    static void say(String line) {
        System.out.println(line);
    }

    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException problem) {
            throw new IllegalStateException(problem);
        }
    }
}
