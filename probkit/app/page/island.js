// Draws its content, and no element of its own. A change inside it leaves the rest of the page alone, and one outside
// leaves it alone. So it must keep the children that it begins with, though those may change and get others.
const Content = {
  props: ["draw"],
  render() {
    return this.draw();
  },
};

export default {
  inheritAttrs: false,
  setup(_, { slots }) {
    const draw = slots.default; // NiceGUI makes this anew whenever it draws what is around
    return () => Vue.h(Content, { draw });
  },
};
