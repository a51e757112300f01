// Draws its content, and no element of its own. A change inside it leaves the rest of the page alone.
export default {
  inheritAttrs: false,
  render() {
    return this.$slots.default();
  },
};
